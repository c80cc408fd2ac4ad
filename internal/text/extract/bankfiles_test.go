package extract_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/cabinet/cabinet/internal/text/extract"
)

func TestOFXInBothVersions(t *testing.T) {
	const unclosed = `<OFX><STMTRS><CURDEF>USD<BANKACCTFROM><ACCTID>0042</BANKACCTFROM><BANKTRANLIST>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260302230000[-8:PST]<TRNAMT>-410,250<FITID>1<NAME>AT&T &amp; Co</STMTTRN>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20260305<TRNAMT>+3000.00<FITID>2<NAME>Globex<CURRENCY><CURSYM>EUR</CURRENCY></STMTTRN>
</BANKTRANLIST><LEDGERBAL><BALAMT>2589.75<DTASOF>20260331</LEDGERBAL></STMTRS></OFX>`
	closed := strings.NewReplacer("<FITID>", "</TRNAMT>\n <FITID>", "<NAME>", "</FITID><NAME>").Replace(unclosed)
	for name, text := range map[string]string{
		"bank.qfx": "OFXHEADER:100\r\nDATA:OFXSGML\r\n\r\n" + unclosed,
		"bank.txt": `<?xml version="1.0"?><?OFX OFXHEADER="200"?>` + closed,
	} {
		doc := read(t, name, text)
		wantText(t, sheetText(doc), `Transactions!A1
Date|Payee|Memo|Amount|Currency|Type|Check|Account|Id
2026-03-02|AT&T & Co||-410.250|USD|DEBIT||0042|1
2026-03-05|Globex||3000.00|EUR|CREDIT||0042|2
Balances!A1
Date|Account|Kind|Balance|Currency
2026-03-31|0042|Ledger|2589.75|USD`)
		wantText(t, doc.Sheets[0].Row(1, nil)[3].Value, "-410.25")
	}
	_, err := extract.New(options()).Read(t.Context(), "cut.ofx", []byte(unclosed[:200]))
	wantIn(t, fmt.Sprint(err), "damaged")
}

func TestTextThatIsNamedXLS(t *testing.T) {
	const page = "<table><tr><td>Payee<td>Amount<tr><td>Rent<td>-900</table>"
	for kind, data := range map[string]string{
		"tabs":           "Payee\tAmount\r\nRent\t-900\r\n",
		"commas":         `"Payee","Amount"` + "\n" + `"Rent","-900"`,
		"HTML":           "\uFEFF<meta charset=utf-8>" + page,
		"HTML in UTF-16": wide("\uFEFF" + page),
		"XML": `<?xml version="1.0"?><Workbook><Worksheet ss:Name="March"><Table>` +
			`<Row><Cell><Data ss:Type="String">Payee</Data></Cell><Cell><Data ss:Type="String"><B>Amount</B></Data></Cell></Row>` +
			`<Row><Cell><Data ss:Type="String">Rent</Data></Cell><Cell ss:Index="2"><Data ss:Type="Number">-900</Data></Cell></Row>` +
			`</Table></Worksheet></Workbook>`,
	} {
		if got := sheetText(read(t, "export.xls", data)); !strings.HasSuffix(got, "A1\nPayee|Amount\nRent|-900") {
			t.Errorf("%s: got %q", kind, got)
		}
	}
}

func wide(text string) string {
	return string(must(binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))))
}

// A folder maps names to the contents of streams, or to other folders.
type folder map[string]any

// container writes Microsoft's container format, for a few streams of under 4 KB each.
func container(root folder) []byte {
	const none, end = 0xFFFFFFFF, 0xFFFFFFFE
	type entry struct {
		Name               [64]byte
		NameBytes          uint16
		Kind, Colour       uint8
		Left, Right, Child uint32
		_                  [36]byte
		Start              uint32
		Size               uint64
	}
	chain := func(table []uint32, sectors int) []uint32 {
		for range sectors - 1 {
			table = append(table, uint32(len(table)+1))
		}
		return append(table, end)
	}
	padded := func(value any, size int) []byte {
		data := must(binary.Append(nil, binary.LittleEndian, value))
		return append(data, make([]byte, (size-len(data)%size)%size)...)
	}
	var entries []entry
	var small []byte
	var smallTable []uint32
	var add func(name string, content any) uint32
	add = func(name string, content any) uint32 {
		at := len(entries)
		entries = append(entries, entry{NameBytes: uint16(2*len(name) + 2), Kind: 1, Left: none, Right: none, Child: none})
		copy(entries[at].Name[:], wide(name))
		inner, _ := content.(folder)
		for _, name := range slices.Sorted(maps.Keys(inner)) {
			child := add(name, inner[name])
			entries[child].Right, entries[at].Child = entries[at].Child, child
		}
		if text, ok := content.(string); ok {
			entries[at].Kind, entries[at].Start, entries[at].Size = 2, uint32(len(smallTable)), uint64(len(text))
			small, smallTable = append(small, padded([]byte(text), 64)...), chain(smallTable, (len(text)+63)/64)
		}
		return uint32(at)
	}
	add("Root Entry", root)
	entries[0].Kind, entries[0].Start, entries[0].Size = 5, 2, uint64(len(small))
	small = padded(small, 512)
	table := chain([]uint32{0xFFFFFFFD, end}, len(small)/512)
	directory := uint32(len(table))
	table = chain(table, (len(entries)+3)/4)
	header := slices.Concat([]byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), make([]byte, 16),
		padded([]uint16{0x3E, 3, 0xFFFE, 9, 6, 0, 0, 0}, 1), padded([]uint32{0, 1, directory, 0, 4096, 1, 1, end, 0, 0}, 1))
	return slices.Concat(padded(header, 512), padded(table, 512), padded(smallTable, 512), small, padded(entries, 512))
}

func TestOutlookMessage(t *testing.T) {
	const is = "__substg1.0_"
	sent := binary.LittleEndian.AppendUint64([]byte("\x40\x00\x39\x00\x00\x00\x00\x00"), (11_644_473_600+86_400)*10_000_000)
	doc := read(t, "invoice.msg", container(folder{
		"__properties_version1.0":       strings.Repeat("\x00", 32) + string(sent),
		is + "0037001F":                 wide("Grüße"),
		is + "0C1A001E":                 "Ann",
		is + "5D01001F":                 wide("ann@example.com"),
		is + "1000001F":                 wide("See the file."),
		"__recip_version1.0_#00000000":  folder{is + "3001001F": wide("Bo"), is + "3003001F": wide("/O=EXCHANGE/CN=BO")},
		"__attach_version1.0_#00000000": folder{is + "3707001F": wide("fees.csv"), is + "37010102": "Item,Fee\nAudit,900\n"},
		"__attach_version1.0_#00000001": folder{
			is + "3701000D": folder{is + "0037001F": wide("Earlier"), is + "10130102": "<p>Forwarded <b>words</b>"},
		},
	}))
	wantText(t, doc.Parts[0].Text, "Subject: Grüße\nFrom: Ann <ann@example.com>\nTo: Bo\nDate: 1970-01-02 00:00 +00:00\n"+
		"Attachment: fees.csv\n\nSee the file.\n\nForwarded message:\nSubject: Earlier\n\nForwarded words")
	wantText(t, sheetText(doc), "'fees.csv'!A1\nItem|Fee\nAudit|900")
	if !doc.Outside {
		t.Error("it does not count as outside content")
	}
}
