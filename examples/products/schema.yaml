multi_row: false
fields:
  - {name: name, required: true}
  - {name: price, type: float, description: the price to pay now}
  - {name: sku, key: true}
examples:
  - {name: Gooseneck Kettle, price: 44.50, sku: KT-2041}
