package browser

import (
	"net/http"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// agree has the page's questions answered with yes.
func (b *tab) agree() { b.until(`window.confirm = () => true`) }

func TestTheOwnerGivesATokenThatLeadsToADeepLinkUntilItIsRevoked(t *testing.T) {
	c := demo(t)
	c.Join("Tam Reyes", access.RoleTeam, people.Details{})
	owner := signedIn(t, c.Client)
	owner.visit("/app/company/people")
	owner.click("Tam Reyes")
	owner.click("New token")
	owner.fill("What is it for?", "Laptop")
	owner.click("Make the token")
	owner.see("Copy it now")
	token := read[string](owner, `words(all("dialog output")[0])`)
	owner.click("Close")

	tam := open(t, c.URL)
	tam.visit("/app/settings/tokens?page=1")
	tam.fill("Access token", "mistyped")
	tam.click("Sign in")
	tam.see("That token is not valid")
	tam.fill("Access token", token)
	tam.click("Sign in")
	tam.see("ask the owner", "Laptop")
	tam.until(`location.search === "?page=1" && !named("button", "New token")`)

	owner.shoot("person")
	owner.agree()
	owner.until(`(all("tr").find((row) => row.innerText.includes("Laptop")).querySelector("button").click(), true)`)
	owner.see("Revoked")
	tam.visit("/app")
	tam.see("Access token")
}

func TestAnArchivedPersonIsFoundAndRestoredUnderTheirDepartmentsNewName(t *testing.T) {
	c := demo(t)
	c.Join("Tam Reyes", access.RoleTeam, people.Details{Departments: []string{"sales"}})
	c.Do(http.MethodPatch, "/departments/sales", apptest.Object{"title": "Revenue"}).Want(http.StatusOK)
	b := signedIn(t, c.Client)
	b.visit("/app/company/people")
	b.click("Tam Reyes")
	b.until(`named("button", "Archive")`)
	b.agree()
	b.click("Archive Tam Reyes")
	b.click("Archived people")
	b.see("Tam Reyes", "Revenue")
	b.click("Tam Reyes")
	b.click("Restore Tam Reyes")
	b.see("Restored", "Make a sign-in link")
}

func TestAnInvestorIsAddedAsAContactAndAColleagueCanBeMadeOne(t *testing.T) {
	c := demo(t)
	c.Join("Tam Reyes", access.RoleTeam, people.Details{})
	b := signedIn(t, c.Client)
	b.visit("/app/company/people")
	b.click("Add a contact")
	b.fill("Name", "Ana Ruiz")
	b.fill("Email", "ana@fund.example")
	b.click("Add the contact")
	b.click("Ana Ruiz")
	b.see("Contact", "Make them a colleague")

	b.visit("/app/company/people")
	b.click("Tam Reyes")
	b.agree()
	b.click("Make them a contact")
	b.see("Make them a colleague")
	apptest.Holds(t, c.Get("/people").Want(http.StatusOK).Body, "!Ana Ruiz", "!Tam Reyes")
}
