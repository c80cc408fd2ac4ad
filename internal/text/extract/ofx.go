package extract

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"
)

// ofxFields are the values in one OFX element, by their tags in lower case.
type ofxFields map[string]string

// An ofxFile gathers a bank's download into two sheets, whatever the number of its accounts.
type ofxFile struct {
	file
	account                ofxFields // what the statement that is being read has said so far
	transactions, balances Sheet
	trades                 bool
}

func isOFX(data []byte) bool {
	head := bytes.TrimLeft(data[:min(len(data), 512)], "\uFEFF \r\n\t")
	return bytes.HasPrefix(head, []byte("OFXHEADER:")) || bytes.HasPrefix(head, []byte("<OFX>")) ||
		bytes.HasPrefix(head, []byte("<?")) && bytes.Contains(head, []byte("<?OFX"))
}

// readOFX reads OFX and QFX. Version 1 leaves the tags of values unclosed, and banks bend
// both versions, so a forgiving tokenizer reads them and no schema is checked.
func readOFX(f file) (Document, error) {
	text, notices, err := decode(f)
	if err != nil {
		return Document{}, err
	}
	o := ofxFile{file: f, account: ofxFields{}}
	o.transactions.Name, o.balances.Name = "Transactions", "Balances"
	o.transactions.SetRow(0, plainCells("Date", "Payee", "Memo", "Amount", "Currency", "Type", "Check", "Account", "Id"))
	o.balances.SetRow(0, plainCells("Date", "Account", "Kind", "Balance", "Currency"))
	if err := o.read(text); err != nil {
		return Document{}, err
	}
	doc := Document{Format: "ofx", Notices: notices}
	if o.trades {
		doc.tell(notRead("the trades and holdings of securities. Download them as CSV."))
	}
	for _, sheet := range []Sheet{o.transactions, o.balances} {
		if sheet.Len() > 1 {
			doc.Sheets = append(doc.Sheets, sheet)
			doc.Parts = append(doc.Parts, sheet.parts()...)
		}
	}
	return doc, nil
}

func (o *ofxFile) read(text string) error {
	tokens := html.NewTokenizer(strings.NewReader(text))
	tokens.AllowCDATA(true)
	fields, tag := o.account, ""
	for {
		kind := tokens.Next()
		token := tokens.Token()
		switch kind {
		case html.ErrorToken:
			return o.damaged() // it ends before </OFX>
		case html.TextToken:
			fields[tag] = cmp.Or(fields[tag], oneLine(token.Data))
		case html.StartTagToken:
			tag = token.Data
			switch tag {
			case "stmtrs", "ccstmtrs", "invstmtrs":
				o.account = ofxFields{}
				fields = o.account
			case "stmttrn", "ledgerbal", "availbal":
				fields = ofxFields{}
			case "currency": // the amount is in this one, whereas <ORIGCURRENCY> names what it was converted from
				fields["foreign"] = "yes"
			case "invtran", "invpos":
				o.trades = true
			}
		case html.EndTagToken:
			tag = ""
			if token.Data == "ofx" {
				return nil
			}
			if slices.Contains([]string{"stmttrn", "ledgerbal", "availbal"}, token.Data) {
				if err := o.add(token.Data, fields); err != nil {
					return err
				}
				fields = o.account
			}
		}
	}
}

func (o *ofxFile) add(element string, fields ofxFields) error {
	account, currency := exactly(String, o.account["acctid"]), Cell{Text: o.account["curdef"]}
	if element != "stmttrn" {
		kind := map[string]string{"ledgerbal": "Ledger", "availbal": "Available"}[element]
		row := []Cell{ofxDate(fields["dtasof"]), account, {Text: kind}, ofxAmount(fields["balamt"]), currency}
		o.balances.SetRow(o.balances.Len(), row)
		return o.fill(len(row), len(account.Text)+len(currency.Text))
	}
	if o.transactions.Len() > MaxRows {
		return o.tooManyRows()
	}
	if fields["foreign"] != "" {
		currency.Text = cmp.Or(fields["cursym"], currency.Text)
	}
	row := []Cell{
		ofxDate(fields["dtposted"]), {Text: fields["name"]}, {Text: fields["memo"]},
		ofxAmount(fields["trnamt"]), currency, {Text: fields["trntype"]},
		exactly(String, fields["checknum"]), account, exactly(String, fields["fitid"]),
	}
	o.transactions.SetRow(o.transactions.Len(), row)
	return o.fill(len(row), len(account.Text)+len(currency.Text))
}

// ofxDate keeps the day as the bank wrote it, without the time and zone that may follow.
func ofxDate(text string) Cell {
	day, err := time.Parse("20060102", fmt.Sprintf("%.8s", text))
	if err != nil {
		return Cell{Text: text}
	}
	return exactly(Date, day.Format(time.DateOnly))
}

// ofxAmount reads a number whose decimal mark may be a comma. OFX has no marks between thousands.
func ofxAmount(text string) Cell {
	shown := strings.Replace(strings.TrimPrefix(text, "+"), ",", ".", 1)
	value, ok := parseNumber(shown)
	if !ok {
		return Cell{Text: text}
	}
	return Cell{Text: shown, Kind: Number, Value: plainNumber(value)}
}
