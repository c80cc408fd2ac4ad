id: figures-list-currencies
description: $78,820 and €26,380, which cannot be added as they are.
query: What do all our active customers pay a month in dollars, if a euro is $1.08?
company_context: {name: Pellam Analytics}
books: [books/pellam/customers.csv]
expected_figure: "$107,310"
