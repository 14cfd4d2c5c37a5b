package site

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// An Item is one row of a shop's page.
type Item struct {
	Name  string `json:"name"`
	Price string `json:"price"`
}

// GenerateItems returns the items of a shop page.
func GenerateItems(page int) []Item {
	generator, items := newTextGenerator(page), make([]Item, 20)
	for i := range items {
		items[i] = Item{generator.generateMarkedWords(2), fmt.Sprintf("%d.%02d", generator.IntN(500), generator.IntN(100))}
	}
	return items
}

const (
	shopHead = `<!doctype html><title>Shop</title><link rel=icon href="data:,"><h1>Shop</h1>`
	itemRow  = `<li class=item><img width=40 height=40 alt="" src="/image/%v"><span class=name>%s</span> <span class=price>%s</span>`
)

func writeScriptedShop(w io.Writer, page int) {
	row := fmt.Sprintf(itemRow, fmt.Sprintf("${%d + i}", page*20), "${item.name}", "${item.price}")
	fmt.Fprintf(w, shopHead+`<ul id=list></ul><script>
fetch("/items/%d").then((answer) => answer.json()).then((items) => {
  list.innerHTML = items.map((item, i) => %s).join("");
});
</script>`, page, "`"+row+"`")
}

func writePlainShop(w io.Writer, page int) {
	fmt.Fprint(w, shopHead+"<ul>")
	for i, item := range GenerateItems(page) {
		fmt.Fprintf(w, itemRow, page*20+i, item.Name, item.Price)
	}
}

func writeItems(w http.ResponseWriter, _ *http.Request, page int) {
	_ = json.NewEncoder(w).Encode(GenerateItems(page))
}
