id: figures-budget-planned
description: The actual figure has the same row and month.
query: What had we budgeted for salaries in October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv, books/pellam/budget.csv]
expected_figure: "$141,500"
