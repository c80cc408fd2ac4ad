id: figures-budget-variance
description: 17,690 less 14,200, from two files.
query: By how many dollars was hosting over budget in October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv, books/pellam/budget.csv]
expected_figure: "$3,490"
