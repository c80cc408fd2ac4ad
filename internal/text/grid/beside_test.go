package grid_test

import (
	"strings"
	"testing"
)

func TestTablesSideBySideAreReadApart(t *testing.T) {
	for name, tt := range map[string]struct{ csv, want string }{
		"of two lengths": {
			"Sales,,,Costs\nCustomer,Amount,,Vendor,Amount\nA,1,,AWS,3\nB,2,,Total,3\nC,4\nTotal,7\n",
			"customer,amount / A,1 / B,2 / C,4 | vendor,amount / AWS,3",
		},
		"with nothing between them": {
			"Assets,GBP,Liabilities,GBP\nCash,100,Payables,30\nStock,50,Loan,120\nTotal,150,Total,150\n",
			"assets,gbp / Cash,100 / Stock,50 | liabilities,gbp / Payables,30 / Loan,120",
		},
		"with the same years, and no heading over their labels": {
			",2026,2025,,2026,2025\nRevenue,12,9,Cash,20,15\nRent,3,2,Debt,50,60\nTax,1,1\n",
			"item,_2026,_2025 / Revenue,12,9 / Rent,3,2 / Tax,1,1 | item,_2026,_2025 / Cash,20,15 / Debt,50,60",
		},
		"the wider on the right": {
			"Input,Value,,,Jan 2027,Feb 2027\nGrowth,5,,Sales,10,11\n,,,Rent,3,3\n",
			"item,jan_2027,feb_2027 / Sales,10,11 / Rent,3,3 | input,value / Growth,5",
		},
		"above a wider one": {
			"Team,Heads,,Site,Desks\nEng,3,,Leeds,9\nOps,1,,York,2\n\nItem,A,B,C,D\nRent,1,2,3,4\n",
			"item,a,b,c,d / Rent,1,2,3,4 | team,heads / Eng,3 / Ops,1 | site,desks / Leeds,9 / York,2",
		},
		"a spacer within one table": {
			"Role,Salary,,Start,Bonus\nEng,100,,2026-01-01,8\nPM,120,,2027-02-01,0\n",
			"role,salary,start,bonus / Eng,100,2026-01-01,8 / PM,120,2027-02-01,0",
		},
		"remarks after a spacer": {
			"Item,Cost,,Notes,Seats\nCRM,100,,renews,8\nChat,120,,new,3\n",
			"item,cost,notes,seats / CRM,100,renews,8 / Chat,120,new,3",
		},
	} {
		var got []string
		for _, table := range read(t, tt.csv) {
			text, warnings := show(table)
			if table.Facts != nil {
				got = append(got, text+warnings)
			}
		}
		if strings.Join(got, " | ") != tt.want {
			t.Errorf("%s: got %s", name, strings.Join(got, " | "))
		}
	}
}
