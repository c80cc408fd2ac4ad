id: figures-list-largest
description: The largest fee of all is that of a customer who has cancelled.
query: What is the monthly fee of our largest active customer that pays in dollars?
company_context: {name: Pellam Analytics}
books: [books/pellam/customers.csv]
expected_figure: "$18,400"
