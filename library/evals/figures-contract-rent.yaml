id: figures-contract-rent
description: 7,850 and a rise of 4%.
query: What will the monthly office rent be from April 2027?
company_context: {name: Pellam Analytics}
books: [books/pellam/lease.md, books/pellam/profit-and-loss.csv]
expected_figure: "$8,164"
