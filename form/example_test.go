package form_test

import (
	"fmt"
	"log"

	"github.com/reweave/reweave/form"
	"github.com/reweave/reweave/page"
)

func Example() {
	forms, err := form.Parse(&page.Page{FinalURL: "https://example.org/notices/", Body: []byte(`
		<form action="search" method="post">
			<input type="hidden" name="token" value="f00d">
			<label>County <select name="c"><option value="">All<option value="77">Summit</select></label>
			<button name="go" value="1">Search</button>
		</form>`)})
	if err != nil {
		log.Fatal(err)
	}
	search, err := form.Find(forms, "County")
	if err != nil {
		log.Fatal(err)
	}
	if err := search.Set("County", "Summit"); err != nil {
		log.Fatal(err)
	}
	request, err := search.Submit()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(request.Method, request.URL, string(request.Body))
	// Output: POST https://example.org/notices/search token=f00d&c=77&go=1
}

func ExampleForm_NextPage() {
	forms, err := form.Parse(&page.Page{FinalURL: "https://example.org/List.aspx", Body: []byte(`
		<form method="post">
			<input type="hidden" name="__VIEWSTATE" value="dDw">
			1 <a href="javascript:__doPostBack('grid','Page$2')">2</a>
		</form>`)})
	if err != nil {
		log.Fatal(err)
	}
	request, err := forms[0].NextPage(1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(request.Body))
	// Output: __VIEWSTATE=dDw&__EVENTTARGET=grid&__EVENTARGUMENT=Page%242
}
