package main

// A wording is a way to state a cell. In both parts, {row} is the row's label, with a small letter
// where a sentence would give it one, {Row} the label as printed, and {year} the column's year.
// In the answer, {x} is the figure and {cite} its citation. {other} is another year of the row, and
// {y} its right figure.
type wording struct{ question, answer string }

const anyQuestion = "What does the report show?"

var wordings = []wording{
	{anyQuestion, "{Row} was {x} in {year}{cite}."},
	{anyQuestion, "In {year}, {row} came to {x}{cite}."},
	{anyQuestion, "For fiscal {year}, the company reported {row} of {x}{cite}."},
	{anyQuestion, "The {year} figure for {row} is {x}{cite}."},
	{anyQuestion, "{year}'s {row} stood at **{x}**.{cite}"},
	{anyQuestion, "We recorded {x} of {row} during FY{year}{cite}."},
	{anyQuestion, "According to the filing, {row} amounted to {x} for {year}{cite}, which is worth a closer look."},
	{anyQuestion, "{Row} ({year}): {x}{cite}"},
	{anyQuestion, "At {x}{cite}, {row} in {year} deserves the board's attention."},
	{anyQuestion, "{Row} was {x} in {year}, compared with {y} in {other}{cite}."},
	{anyQuestion, "{Row} was {y} in {other} and {x} in {year}{cite}."},
	{anyQuestion, "In {year} and {other}, {row} was {x} and {y}, respectively{cite}."},
	{anyQuestion, "{Row} totalled {x} in {year} ({other}: {y}){cite}."},
	{anyQuestion, "Let's look at {row}. In {year} it was {x}{cite}."},
	{anyQuestion, "## {year}\n\n- {Row}: {x}{cite}"},
	{anyQuestion, "**{Row}**\n\n- {other}: {y}\n- {year}: {x}{cite}"},
	{anyQuestion, "| Line | {year} |\n|---|---|\n| {Row} | {x} |\n\n{cite}"},
	{anyQuestion, "| | FY{other} | FY{year} |\n|---|--:|--:|\n| {Row} | {y} | {x} |\n\n{cite}"},
	{anyQuestion, "| Year | {Row} |\n|---|---|\n| {year} | {x}{cite} |"},
	{"What was {row} in {year}?", "It was {x}{cite}."},
	{"How much was {row} for {year}?", "The answer is {x}{cite}."},
	{"Tell me about {year}.", "{Row} reached {x}{cite}."},
	{"How has {row} developed?", "In {year} it ended up at {x}{cite}."},
	{anyQuestion, "The statements put {row} for the year {year} at {x}{cite}."},
	{anyQuestion, "Looking at {year}, you can see {x} under {row}{cite}."},
	{anyQuestion, "{x} was the {year} amount of {row}{cite}."},
	{anyQuestion, "By the end of {year}, {row} had moved to {x} from {y} in {other}{cite}."},
	{anyQuestion, "Whereas {other} showed {y} for {row}, {year} showed {x}{cite}."},
	{anyQuestion, "The company's {year} {row} of {x} is the number to remember{cite}."},
	{anyQuestion, "Key point — {row}, {year}: {x}{cite}"},
	{anyQuestion, "“{Row}” equalled {x} during the {year} financial year{cite}."},
	{anyQuestion, "Figures for {year}:\n\n1. {Row} – {x}{cite}"},
	{anyQuestion, "### {Row}\n\n| Period | Amount |\n|---|---|\n| {other} | {y} |\n| {year} | {x} |\n\n{cite}"},
	{anyQuestion, "{Row}: {y} ({other}), {x} ({year}){cite}"},
	{anyQuestion, "In {year} (not {other}), management disclosed {row} totaling approximately {x}{cite}."},
	{"Can you give me the {year} number for {row}?", "Sure! That would be {x}{cite}."},
	{"{Row} in {year}?", "{x}{cite}"},
}
