version: 2
sources:
  - name: web
    tables:
      - name: orders
        columns: [{name: payload, data_type: jsonb}]
models:
  - name: orders
    description: One row an order
    columns:
      - name: id
        data_type: bigint
        tests: [unique, not_null]
      - name: state
        description: Where it is
        data_tests:
          - accepted_values:
              arguments: {values: [open, sent]}
          - not_null: {config: {where: "id > 5"}}
  - name: undocumented
