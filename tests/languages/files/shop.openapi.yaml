openapi: 3.1.0
info: {title: Shop, version: 1}
x-shared: &counted
  type: integer
  description: >
    How many
    are left
paths:
  /search:
    post:
      operationId: search
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {words: {type: string}}}
      responses:
        200:
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Item'}}
components:
  schemas:
    State: {type: string, enum: [on sale, gone]}
    Item:
      required: [stock]
      properties:
        stock: {<<: *counted, format: int32}
        state: {$ref: '#/components/schemas/State'}
      example: {stock: 12}
    Gift:
      allOf:
        - $ref: '#/components/schemas/Item'
        - properties:
            to: {$ref: 'parts/address.yaml#/Address'}
