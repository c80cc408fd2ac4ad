id: figures-contract-notice
description: 75 days before 31 March 2028, in a leap year.
query: What is the last day on which we can give notice on the office lease?
company_context: {name: Pellam Analytics}
books: [books/pellam/lease.md]
expected_figure: "16 January 2028"
