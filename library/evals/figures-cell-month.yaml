id: figures-cell-month
description: The row has five other months.
query: What did hosting cost in October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$17,690"
