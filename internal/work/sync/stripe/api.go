package stripe

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/work/sync/feed"
)

// Version is that of Stripe's API whose shapes this package reads. Without it, each account would choose its own.
const Version = "2026-08-26.dahlia"

const service = "Stripe"

var errAbsent = feed.Passing("Stripe no longer has something that it listed.")

type api struct{ base, key string }

// get reads a path such as "invoices" or "prices/price_1".
func (a api) get(ctx context.Context, path string, query url.Values, into any) error {
	address := a.base + "/v1/" + path + "?" + query.Encode()
	response, err := feed.Call(ctx, service, address, a.key, http.Header{"Stripe-Version": {Version}})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// Stripe's own messages are left out, since they repeat part of the key.
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized:
		return fault.Forbidden("Stripe refused the key. It may have been deleted or rolled. Make a new restricted key, and give that.")
	case http.StatusForbidden:
		resource, _, _ := strings.Cut(path, "/")
		return fault.Forbidden("The key may not read %s. In Stripe, give it Read on Invoices, Subscriptions and Prices.", resource)
	case http.StatusTooManyRequests:
		return feed.Busy{Service: service, Wait: feed.RetryAfter(response.Header)}
	default:
		var answer struct {
			Error struct {
				Code string `json:"code"`
			} `json:"error"`
		}
		_ = json.NewDecoder(response.Body).Decode(&answer) // without a code, the status has to do
		if answer.Error.Code == "resource_missing" {
			return errAbsent
		}
		if response.Header.Get("Stripe-Should-Retry") == "false" {
			return fault.Invalid("Stripe refused a request with HTTP %d. Its dashboard's logs say why.", response.StatusCode)
		}
		return feed.Passing("Stripe answered HTTP %d.", response.StatusCode)
	}
	const largestAnswer = 64 << 20
	if json.NewDecoder(io.LimitReader(response.Body, largestAnswer)).Decode(into) != nil {
		return feed.Unreachable(service)
	}
	return nil
}

// A list is one page of objects, the newest first.
type list[T any] struct {
	Data    []T  `json:"data"`
	HasMore bool `json:"has_more"`
}

type apiInvoice struct {
	ID               string        `json:"id"`
	Created          int64         `json:"created"`
	Status           string        `json:"status"`
	Currency         string        `json:"currency"`
	Customer         string        `json:"customer"`
	CustomerAccount  string        `json:"customer_account"`
	CustomerName     string        `json:"customer_name"`
	BillingReason    string        `json:"billing_reason"`
	CollectionMethod string        `json:"collection_method"`
	Lines            list[apiLine] `json:"lines"`
}

type apiLine struct {
	ID       string `json:"id"`
	Amount   int64  `json:"amount"`
	Quantity int64  `json:"quantity"`
	Period   struct {
		Start int64 `json:"start"`
		End   int64 `json:"end"`
	} `json:"period"`
	Discounts []struct {
		Amount int64 `json:"amount"`
	} `json:"discount_amounts"`
	Taxes []struct {
		Amount   int64  `json:"amount"`
		Behavior string `json:"tax_behavior"`
	} `json:"taxes"`
	Pricing struct {
		Details struct {
			Price string `json:"price"`
		} `json:"price_details"`
	} `json:"pricing"`
	Parent struct {
		SubscriptionItem *apiParent `json:"subscription_item_details"`
		InvoiceItem      *apiParent `json:"invoice_item_details"`
	} `json:"parent"`
}

type apiParent struct {
	Subscription string `json:"subscription"`
	Item         string `json:"subscription_item"`
	Proration    bool   `json:"proration"`
}

type apiSubscription struct {
	ID      string `json:"id"`
	EndedAt int64  `json:"ended_at"`
}

// A price is kept as Stripe gives it.
type price struct {
	UnitAmount int64 `json:"unit_amount"` // 0 if it is tiered
	Recurring  struct {
		Interval  string `json:"interval"` // empty if Stripe no longer has the price
		Count     int    `json:"interval_count"`
		UsageType string `json:"usage_type"`
	} `json:"recurring"`
}
