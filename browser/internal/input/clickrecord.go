package input

import (
	"time"

	"example.com/glass/browser/internal/injected"
)

// A ClickRecord locates a click, so that an approval can show it.
type ClickRecord struct {
	Box  injected.BoundingBox `json:"box"` // of the element, in the tab's viewport
	Time time.Time            `json:"time"`

	generation int // of the tab
}

// recordClick must be called within runInput, which changes the tab's generation.
func (c *Controller) recordClick(box injected.BoundingBox) {
	c.lastClick.Store(&ClickRecord{box, time.Now(), c.tab.Generation()})
}

// LastClick returns the last click, or nil if other input or a navigation has followed it. It is safe for concurrent use.
func (c *Controller) LastClick() *ClickRecord {
	if click := c.lastClick.Load(); click != nil && click.generation == c.tab.Generation() {
		return click
	}
	return nil
}
