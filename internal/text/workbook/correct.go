package workbook

import (
	"slices"
	"strings"
)

// corrected returns a call as it must be written for IronCalc to give Excel's result.
func (r *rewriter) corrected(name token, arguments []operand) tokens {
	function := name.function()
	if template := lookupTemplate(function, arguments); template != "" {
		for i := range arguments {
			arguments[i] = r.clipped(arguments[i])
		}
		return fillTemplate(template, arguments...)
	}
	if template := arrayTemplate(function, arguments); template != "" {
		return fillTemplate(template, arguments...)
	}
	if template := errorTemplate(function, arguments); template != "" {
		return fillTemplate(template, arguments...)
	}
	for i, argument := range arguments {
		switch {
		case parameterOf(function, i) == numberList && argument.many && !argument.reference:
			r.fail(errNotUnderstood) // arrayTemplate takes only one list
		case function == "CONCATENATE" || function == "CONCAT" || function == "TEXTJOIN" || function == "LEN":
			arguments[i] = asShown(argument)
		case function == "OFFSET" && i > 0 && i < 5 && len(argument.tokens) == 0:
			omitted := []string{1: "0", 2: "0", 3: "ROWS(?1)", 4: "COLUMNS(?1)"}[i]
			arguments[i].tokens = fillTemplate(omitted, arguments[0])
		case (function == "SUMIF" || function == "AVERAGEIF") && i == 2:
			// Excel gives the range that it adds the size of the range that it tests.
			if !sameSize(argument, arguments[0]) {
				arguments[i].tokens = fillTemplate("OFFSET(?1,0,0,ROWS(?2),COLUMNS(?2))", argument, arguments[0])
			}
		}
	}
	call := callOf(name.text, arguments)
	if function == "IRR" || function == "XIRR" {
		// Near a total loss, spreadsheet programs differ on whether they find the rate at all.
		return fillTemplate(
			"LET(_xlpm.rate,?1,IF(_xlpm.rate<-0.99,"+notUnderstood.Text+",_xlpm.rate))",
			operand{tokens: call},
		)
	}
	return call
}

// indexedCell returns the cell that INDEX picks. IronCalc's INDEX gives only its value.
func indexedCell(arguments []operand) tokens {
	switch len(arguments) {
	case 2:
		return fillTemplate("OFFSET(?1,IF(ROWS(?1)=1,0,?2-1),IF(ROWS(?1)=1,?2-1,0),1,1)", arguments...)
	case 3:
		return fillTemplate("OFFSET(?1,MAX(?2,1)-1,MAX(?3,1)-1,1,1)", arguments...)
	}
	return nil
}

func sameSize(a, b operand) bool {
	if len(a.tokens) != 1 || len(b.tokens) != 1 {
		return true // as far as can be told
	}
	first, second := a.tokens[0].ref.area(0), b.tokens[0].ref.area(0)
	return first.width() == second.width() && first.height() == second.height()
}

// lookupTemplate replaces a search for the nearest value. Excel skips empty cells, errors and values of
// another type, and takes the last of equals. Tier tables and LOOKUP(2,1/(…),…) rely on that.
func lookupTemplate(function string, arguments []operand) string {
	position := func(list string) string {
		return strings.ReplaceAll(`XMATCH(1,IFERROR((@<=?1)*(@<>"")*((@<"")=(?1<"")),0),0,-1)`, "@", list)
	}
	isNearest := func(index int) bool {
		if len(arguments) == index {
			return true
		}
		return len(arguments) == index+1 &&
			slices.Contains([]string{"1", "TRUE", "TRUE()"}, strings.ToUpper(arguments[index].String()))
	}
	const passError = "IF(ISERROR(?1),?1,"
	switch {
	case function == "MATCH" && isNearest(2):
		return passError + position("?2") + ")"
	case function == "VLOOKUP" && isNearest(3):
		return passError + "_xlfn.SINGLE(INDEX(?2," + position("INDEX(?2,0,1)") + ",?3)))"
	case function == "HLOOKUP" && isNearest(3):
		return passError + "_xlfn.SINGLE(INDEX(?2,?3," + position("INDEX(?2,1,0)") + ")))"
	case function == "LOOKUP" && len(arguments) == 3:
		return passError + "_xlfn.SINGLE(INDEX(?3," + position("?2") + ")))"
	case function == "LOOKUP" && len(arguments) == 2:
		return passError + "IF(OR(ROWS(?2)=1,COLUMNS(?2)=1),_xlfn.SINGLE(INDEX(?2," + position(
			"?2",
		) + ")),LOOKUP(?1,?2)))"
	}
	return ""
}

// arrayTemplate replaces the functions that misread an array, as in AVERAGE(IF(…)), whose FALSE they count as 0.
func arrayTemplate(function string, arguments []operand) string {
	list := len(arguments) - 1
	if list < 0 || parameterOf(function, list) != numberList || !arguments[list].many || arguments[list].reference {
		return ""
	}
	numbers := func(of string) string {
		const isKept = "LAMBDA(_xlpm.item,OR(ISNUMBER(_xlpm.item),ISERROR(_xlpm.item)))"
		return "FILTER(TOCOL(" + of + "),MAP(TOCOL(" + of + ")," + isKept + "))"
	}
	switch {
	case function == "NPV" && list == 1:
		return "LET(_xlpm.flows," + numbers("?2") + ",SUMPRODUCT(_xlpm.flows/(1+?1)^SEQUENCE(ROWS(_xlpm.flows))))"
	case list > 0:
		return ""
	case function == "COUNT":
		return "SUM(MAP(?1,LAMBDA(_xlpm.item,IF(ISNUMBER(_xlpm.item),1,0))))"
	case function == "PRODUCT":
		return "REDUCE(1," + numbers("?1") + ",LAMBDA(_xlpm.product,_xlpm.factor,_xlpm.product*_xlpm.factor))"
	}
	return function + "(" + numbers("?1") + ")"
}

// errorTemplate replaces the calls in which IronCalc has an error where Excel has none, or hides one.
func errorTemplate(function string, arguments []operand) string {
	// An empty cell is day 0 to Excel, the day before 1 January 1900, and no date to IronCalc.
	orDayZero := func(call, dayZero string) string {
		return "IFERROR(" + call + ",IF(?1=0," + dayZero + "," + call + "))"
	}
	switch count := len(arguments); {
	case function == "IFERROR" && count == 2 && len(arguments[1].tokens) > 0:
		// IronCalc's own errors, numbered from 101, say that it has given up.
		return "IFERROR(?1,IF(IFERROR(ERROR.TYPE(?1),0)>100,?1,?2))"
	case (function == "ISERROR" || function == "ISERR") && count == 1:
		return "IF(" + function + "(?1),IF(ERROR.TYPE(?1)>100,?1,TRUE),FALSE)"
	case function == "YEAR" && count == 1:
		return orDayZero("YEAR(?1)", "1900")
	case function == "MONTH" && count == 1:
		return orDayZero("MONTH(?1)", "1")
	case function == "DAY" && count == 1:
		return orDayZero("DAY(?1)", "0")
	case function == "EDATE" && count == 2:
		return orDayZero("EDATE(?1,?2)", "IF(?2=0,0,DATE(1900,?2+1,0)-(?2=1))")
	case function == "EOMONTH" && count == 2:
		return orDayZero("EOMONTH(?1,?2)", "IF(?2=-1,0,DATE(1900,?2+2,0)-(?2=0))")
	}
	return ""
}

// asShown rounds a number that is to become text to the 15 digits that Excel shows. IronCalc would write 17.
func asShown(o operand) operand {
	if o.many || len(o.tokens) == 0 {
		return o
	}
	parts, _ := o.split("+-*/^%&=<>")
	first := o.tokens[0]
	isConstant := first.kind == literalToken || first.kind == numberToken
	isExact := slices.Contains(exactResults, first.function()) ||
		first.function() == "IFERROR" && slices.Contains(exactResults, o.tokens[2].function())
	if len(parts) == 1 && (isConstant || isExact) {
		return o
	}
	const rounded = "LET(_xlpm.shown,?1,IF(ISNUMBER(_xlpm.shown)," +
		"ROUND(_xlpm.shown,14-INT(LOG10(ABS(_xlpm.shown)+1E-9))),_xlpm.shown))"
	return operand{tokens: fillTemplate(rounded, o)}
}
