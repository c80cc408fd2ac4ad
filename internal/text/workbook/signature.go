package workbook

import "strings"

// A parameter is what a function expects of one argument.
type parameter byte

const (
	oneValue   parameter = 'v' // given many, the function is applied to each
	anyValues  parameter = 'r' // a range, or an array that IronCalc is known to take correctly
	arrayValue parameter = 'a' // likewise, and worked out as in an array formula even in an ordinary one
	numberList parameter = 'n' // a range, or an array whose texts and truth values are to be skipped
	passedOn   parameter = 'p' // may become the function's result
	rangeOnly  parameter = '?' // IronCalc is not known to take an array correctly
)

// signatures lists the functions by their parameters. Those after a bar repeat.
// Every parameter of a function that is not listed is rangeOnly.
var signatures = func() map[string]string {
	byFunction := map[string]string{}
	for signature, functions := range map[string]string{
		"|v": `ABS ADDRESS CEILING CEILING.MATH CHAR CLEAN CODE COMBIN CONCATENATE CUMIPMT CUMPRINC DATE
			DATEDIF DATEVALUE DAY DAYS DAYS360 DB DDB DOLLAR EDATE EFFECT EOMONTH ERROR.TYPE EVEN EXACT
			EXP FACT FIND FIXED FLOOR FLOOR.MATH FV HOUR INDIRECT INT IPMT ISBLANK ISERR ISERROR ISEVEN
			ISLOGICAL ISNA ISNONTEXT ISNUMBER ISODD ISOWEEKNUM ISPMT ISTEXT LEFT LEN LN LOG LOG10 LOWER
			MID MINUTE MOD MONTH MROUND N NOMINAL NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NORMDIST
			NORMINV NORMSDIST NORMSINV NOT NPER ODD PMT POWER PPMT PROPER PV QUOTIENT RATE REPLACE REPT
			RIGHT ROUND ROUNDDOWN ROUNDUP RRI SEARCH SIGN SLN SQRT SUBSTITUTE SYD T TEXT TIME TRIM TRUNC
			UPPER VALUE WEEKDAY WEEKNUM YEAR YEARFRAC IFS SWITCH`,
		"|r": "SUM MIN MAX AND OR ROW COLUMN ROWS COLUMNS SINGLE",
		"|a": `SUMPRODUCT MMULT FILTER SORT SORTBY UNIQUE TRANSPOSE TOCOL TOROW TAKE DROP HSTACK VSTACK
			CHOOSECOLS CHOOSEROWS`,
		"|n":     "AVERAGE MEDIAN COUNT PRODUCT",
		"|p":     "IFERROR IFNA",
		"v|p":    "IF CHOOSE",
		"v|n":    "NPV",
		"v|a":    "LOOKUP XNPV",
		"a|v":    "INDEX IRR",
		"aa|v":   "XIRR",
		"r|v":    "LARGE SMALL",
		"?|v":    "OFFSET PERCENTILE PERCENTILE.INC QUARTILE QUARTILE.INC",
		"vr|v":   "MATCH VLOOKUP HLOOKUP",
		"va|v":   "XMATCH",
		"vaap|v": "XLOOKUP",
		"v?|v":   "RANK RANK.EQ",
		"vv|r":   "TEXTJOIN",
		"vv|?":   "NETWORKDAYS WORKDAY",
		"|?v":    "COUNTIF COUNTIFS SUMIF AVERAGEIF",
		"?|?v":   "SUMIFS AVERAGEIFS MINIFS MAXIFS",
	} {
		for function := range strings.FieldsSeq(functions) {
			byFunction[function] = signature
		}
	}
	return byFunction
}()

func parameterOf(function string, index int) parameter {
	first, repeated, listed := strings.Cut(signatures[function], "|")
	switch {
	case !listed:
		return rangeOnly
	case index < len(first):
		return parameter(first[index])
	}
	return parameter(repeated[(index-len(first))%len(repeated)])
}

// arrayMakers give many values, whatever their arguments.
var arrayMakers = strings.Fields(
	`BYCOL BYROW CHOOSECOLS CHOOSEROWS DROP EXPAND FILTER FREQUENCY GROWTH HSTACK LINEST LOGEST
			MAKEARRAY MAP MINVERSE MMULT SCAN SEQUENCE SORT SORTBY TAKE TEXTSPLIT TOCOL TOROW TRANSPOSE
			TREND UNIQUE VSTACK WRAPCOLS WRAPROWS`,
)

// lambdaTakers hand the values of arrays to a LAMBDA, or to the rest of a LET.
var lambdaTakers = strings.Fields("BYCOL BYROW LAMBDA LET MAKEARRAY MAP REDUCE SCAN")

// exactResults give a text or a whole number, which needs no rounding when it is joined to a text.
var exactResults = strings.Fields(
	"CHAR COLUMN DATE DAY EDATE EOMONTH LEFT LOWER MID MONTH RIGHT ROW TEXT TRIM UPPER YEAR",
)
