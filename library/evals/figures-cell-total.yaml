id: figures-cell-total
description: The books call it Total Income. Subscriptions are only a part.
query: What was our revenue in October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$117,530"
