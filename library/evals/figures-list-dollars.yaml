id: figures-list-dollars
description: Euros and cancelled customers stay out.
query: What do our active customers who are billed in dollars pay a month, in all?
company_context: {name: Pellam Analytics}
books: [books/pellam/customers.csv]
expected_figure: "$78,820"
