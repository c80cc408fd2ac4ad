id: figures-budget-actual
description: The budget has the same row and month.
query: What did we spend on marketing in October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv, books/pellam/budget.csv]
expected_figure: "$23,570"
