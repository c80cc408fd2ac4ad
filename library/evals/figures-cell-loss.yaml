id: figures-cell-loss
description: The books give it as a negative net income.
query: How large was our net loss in September 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$93,100"
