id: figures-budget-shortfall
description: 112,380 against 118,500.
query: By what percentage did subscriptions miss the budget in October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv, books/pellam/budget.csv]
expected_figure: "5.16%"
