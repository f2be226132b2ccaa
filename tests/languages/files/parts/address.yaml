Address:
  type: object
  properties:
    zip: {$ref: '#/Zip'}
Zip: {type: string, example: 00501}
