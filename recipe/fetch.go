package recipe

import "time"

// Fetch is what was learned about getting the page.
type Fetch struct {
	// Browser says that plain HTTP does not show the records.
	Browser bool `json:"browser,omitempty"`
	// Calls get the records of some sources without the browser.
	Calls []Call `json:"calls,omitempty"`
}

// Call is one of a page's own JSON calls, which gave the same records over plain HTTP as the page did in a browser.
// It never holds a cookie or a token.
type Call struct {
	// Source is a digest of the address, the steps and the fields that the call stands for.
	Source string `json:"source"`
	// Checked is when the call was last compared with the page.
	Checked time.Time `json:"checked"`
	// URL is empty where the page was found to make no call that can stand for it.
	URL    string            `json:"url,omitempty"`
	Method string            `json:"method,omitempty"`
	Header map[string]string `json:"header,omitempty"`
	Body   string            `json:"body,omitempty"`
	// AfterPage says to get the page first, for the cookies that it sets.
	AfterPage bool `json:"after_page,omitempty"`
	// Rows and Fields read the reply, as a Recipe's read a page.
	Rows   *Rows   `json:"rows,omitempty"`
	Fields []Field `json:"fields,omitempty"`
}

// Recipe returns the recipe that reads the call's reply.
func (c *Call) Recipe() *Recipe { return &Recipe{Format: Format, Rows: c.Rows, Fields: c.Fields} }

// callLife is how long a call stands for its page. A page can move on to another call and leave the old one
// answering, and only the browser would show that.
const callLife = 7 * 24 * time.Hour

// IsDue reports whether it is time to compare the call with the page again. A new month is such a time too, since
// pages work the month and the year into their calls.
func (c *Call) IsDue(now time.Time) bool {
	return now.Sub(c.Checked) > callLife || now.UTC().Month() != c.Checked.UTC().Month()
}
