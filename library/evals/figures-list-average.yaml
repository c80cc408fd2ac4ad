id: figures-list-average
description: The mean of five of the twelve rows.
query: What is the average annual salary in Engineering?
company_context: {name: Pellam Analytics}
books: [books/pellam/staff.csv]
expected_figure: "$143,000"
