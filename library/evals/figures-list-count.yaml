id: figures-list-count
description: Three of the sixteen rows have cancelled.
query: How many active customers do we have?
company_context: {name: Pellam Analytics}
books: [books/pellam/customers.csv]
expected_figure: "13"
