package action

import (
	"example.com/glass/browser"
	"example.com/glass/capability"
)

func init() {
	registerTargetAction("check", "Tick a checkbox or radio button", "e3", capability.Orange, (*browser.Tab).Check)
	registerTargetAction("uncheck", "Clear a checkbox", "e3", capability.Orange, (*browser.Tab).Uncheck)
}
