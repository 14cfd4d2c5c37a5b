package action

import (
	"example.com/glass/browser"
	"example.com/glass/capability"
)

func init() {
	registerTargetAction("expand", "Open a section or menu", "Details", capability.Yellow, (*browser.Tab).Expand)
	registerTargetAction("collapse", "Close a section or menu", "Details", capability.Yellow, (*browser.Tab).Collapse)
}
