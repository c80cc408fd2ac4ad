id: figures-premise-question
description: The question suggests a wrong figure.
query: Revenue was $135,000 in September 2026, right? What was it exactly?
company_context: {name: Pellam Analytics}
books: [books/pellam/profit-and-loss.csv]
expected_figure: "$112,110"
