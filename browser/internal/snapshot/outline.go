package snapshot

import (
	"context"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/outline"
)

// OutlineOptions select what an outline holds. The zero value is the whole page.
type OutlineOptions struct {
	// Region limits the outline to one element, or to the section that a heading starts.
	Region Target
	// URLs adds the target of each link to the tree.
	URLs bool
	// Boxes adds the bounding box of each element that has a ref.
	Boxes bool
}

// Outline reads the visible content of the tab.
func (r *Reader) Outline(ctx context.Context, options OutlineOptions) (*outline.Outline, error) {
	return r.tab.Run(ctx, func(ctx context.Context) (*outline.Outline, error) {
		req := injected.OutlineRequest{URLs: options.URLs, Boxes: options.Boxes, Listeners: true}
		if options.Region.IsZero() {
			return r.readComplete(ctx, req)
		}
		region, err := r.FindBriefly(ctx, options.Region)
		if err != nil {
			return nil, err
		}
		var s *snapshot
		if req.AllIDs = region.Role == "heading"; !req.AllIDs {
			if s, err = r.readElement(ctx, region, req); err == nil {
				r.refs.assignRefs(s.root)
			}
			if err == nil && req.Boxes {
				err = r.translateBoxes(ctx, s.root, region.Doc)
			}
		} else if s, err = r.readTab(ctx, req); err == nil {
			if s.root = outline.Section(s.root, r.refs.getElementKey(region)); s.root == nil {
				err = newStaleRefError(region.Ref)
			}
		}
		if err != nil {
			return nil, err
		}
		return &outline.Outline{Title: s.title, Root: s.root}, nil
	})
}

// translateBoxes converts the boxes in root from the viewport of doc to that of the tab.
func (r *Reader) translateBoxes(ctx context.Context, root *outline.Node, doc *page.Document) error {
	frame := r.refs.getFrameElement(doc)
	if frame.Doc == nil {
		return nil
	}
	s, err := r.readDocument(ctx, frame.Doc, injected.OutlineRequest{Root: frame.ID, Boxes: true})
	if err != nil {
		return err
	}
	for _, n := range s.root.Children {
		offsetBoxes(root, n.Box)
	}
	return r.translateBoxes(ctx, root, frame.Doc)
}

// offsetBoxes moves the boxes in root by the position of frameBox, which may be nil.
func offsetBoxes(root *outline.Node, frameBox *outline.Box) {
	if frameBox == nil {
		return
	}
	for n := range root.All() {
		if n.Box != nil {
			n.Box.X, n.Box.Y = n.Box.X+frameBox.X, n.Box.Y+frameBox.Y
		}
	}
}

// readElement reads an element and its content. ID 0 stands for the whole document.
func (r *Reader) readElement(ctx context.Context, e Element, req injected.OutlineRequest) (*snapshot, error) {
	req.Root = e.ID
	s, err := r.readTree(ctx, e.Doc, req)
	if err == nil && e.ID != 0 && len(s.matches) == 0 {
		err = newStaleRefError(e.Ref)
	}
	return s, err
}

// readComplete reads the whole tab, and keeps the outline as the next baseline of Watch.
func (r *Reader) readComplete(ctx context.Context, req injected.OutlineRequest) (*outline.Outline, error) {
	r.latest = nil
	s, err := r.readTab(ctx, req)
	if err == nil {
		r.latest, r.latestGeneration = &outline.Outline{Title: s.title, Root: s.root}, r.tab.Generation()
		r.latestEffects = s.inputEffects
	}
	return r.latest, err
}

// ListControls returns the controls of the tab that have a ref, by document.
func (r *Reader) ListControls(ctx context.Context) (map[*page.Document][]Element, error) {
	s, err := r.readTab(ctx, injected.OutlineRequest{Listeners: true})
	if err != nil {
		return nil, err
	}
	controls := map[*page.Document][]Element{}
	for n := range s.root.All() {
		if n.IsControl() && n.Ref != "" {
			e := r.toElement(s, n)
			controls[e.Doc] = append(controls[e.Doc], e)
		}
	}
	return controls, nil
}
