package extract_test

import (
	"fmt"
	"log"

	"example.com/glass/extract"
)

func Example() {
	program, err := extract.Compile(extract.Query{Each: "li", Fields: []extract.Field{
		{Name: "link", Selector: "a", Attribute: "href"},
		{Name: "price", Selector: "b", Filters: []string{"number"}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	document, err := extract.ParseHTML([]byte(`<li><a href="assam">Assam</a> <b>$4.50</b>`), "https://shop.example/")
	if err != nil {
		log.Fatal(err)
	}
	page, err := program.Select(document)
	if err != nil {
		log.Fatal(err)
	}
	result, err := program.Build(page, nil)
	if err != nil {
		log.Fatal(err)
	}
	line, _ := result.Rows[0].MarshalJSON()
	fmt.Println(string(line))
	// Output: {"link":"https://shop.example/assam","price":4.50}
}
