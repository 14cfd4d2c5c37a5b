package preset

import (
	"sync"

	c "example.com/glass/capability"
)

// A cell is a verdict, and the verdict after [Preset.Allowing].
type cell struct{ verdict, overridden c.Verdict }

var (
	allow       = cell{c.Allow, c.Allow}
	ask         = cell{c.Ask, c.Ask}
	askOnce     = cell{c.AskOnce, c.AskOnce}
	never       = cell{c.Never, c.Never}
	denyAllow   = cell{c.Deny, c.Allow}
	denyAskOnce = cell{c.Deny, c.AskOnce}
)

// The columns of the table. The zero Preset has none.
const (
	dev = iota + 1
	ci
	polite
	hardened
	untrustedMCP
)

// table has a row for each capability. Its columns are dev, ci, polite, hardened and untrusted-mcp.
var table = sync.OnceValue(func() map[c.Capability][5]cell {
	return map[c.Capability][5]cell{
		c.Attach:                  {allow, allow, allow, denyAskOnce, ask},
		c.PersistentProfile:       {allow, never, allow, denyAskOnce, never},
		c.Evaluate:                {allow, allow, allow, denyAskOnce, ask},
		c.Upload:                  {allow, allow, allow, denyAskOnce, ask},
		c.Download:                {allow, allow, allow, denyAskOnce, ask},
		c.Screenshot:              {allow, allow, allow, denyAllow, ask},
		c.RawCDP:                  {allow, never, never, never, never},
		c.ReadFormValues:          {allow, allow, allow, denyAllow, ask},
		c.ReadSensitiveFormValues: {allow, allow, allow, never, never},
		c.ConsentDismissal:        {allow, allow, allow, denyAllow, allow},
		c.DeclaredAgentIdentity:   {allow, allow, allow, denyAllow, denyAllow},
		c.Submit:                  {allow, allow, allow, denyAskOnce, ask},
		c.ReadStorage:             {allow, allow, allow, denyAskOnce, ask},
		c.ExposeSecret:            {allow, allow, allow, ask, ask},
		c.CrossOriginData:         {allow, allow, allow, denyAskOnce, askOnce},
		c.StorageState:            {allow, allow, allow, denyAllow, denyAllow},
		c.ReadResponseBodies:      {allow, allow, allow, denyAllow, ask},
		c.MockNetwork:             {allow, allow, allow, denyAskOnce, never},
	}
})
