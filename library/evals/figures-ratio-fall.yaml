id: figures-ratio-fall
description: The base is the earlier month, 6,410.
query: By what percentage did travel fall from September to October 2026?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "47.58%"
