id: figures-sum-average
description: The mean of three months of Net Income.
query: What was our average monthly net loss from August to October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$91,503"
