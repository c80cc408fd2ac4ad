id: figures-cell-neighbour-row
description: Salaries stand one row above.
query: What did contractors cost in September 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$8,900"
