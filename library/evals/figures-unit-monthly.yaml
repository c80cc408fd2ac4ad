id: figures-unit-monthly
description: The file gives three salaries by the year.
query: What do the salaries of the Sales team cost a month?
company_context: {name: Pellam Analytics}
books: [books/pellam/staff.csv]
expected_figure: "$25,958"
