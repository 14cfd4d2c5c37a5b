package policy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A Review describes a file that the operator has yet to trust.
type Review struct {
	Path        string
	IsDeleted   bool     // it was trusted, and no longer exists
	IsModified  bool     // it was trusted, and has changed since
	Relaxations []string // each line that can relax a policy

	file *file
}

// ListReviews lists the files that apply in dir and whose current content is not trusted.
// With a name, it checks that file instead.
func ListReviews(dir, name string) ([]Review, error) {
	paths, err := listSearchPaths(dir)
	if err != nil {
		return nil, err
	}
	if name != "" {
		paths = []string{resolvePolicyPath(dir, name)}
	}
	var reviews []Review
	for _, path := range paths {
		signature, err := readSignature(path)
		if err != nil {
			return nil, err
		}
		f, err := readFile(path)
		switch isMissing := errors.Is(err, fs.ErrNotExist); {
		case isMissing && signature != nil:
			reviews = append(reviews, Review{Path: path, IsDeleted: true})
			continue
		case isMissing && name == "":
			continue
		case err == nil && signature != nil:
			f.isTrusted, err = signature.verifyFile(f)
		}
		if err != nil {
			return nil, err
		}
		if !f.isTrusted {
			review := newReview(f)
			review.IsModified = signature != nil
			reviews = append(reviews, review)
		}
	}
	return reviews, nil
}

func newReview(f *file) Review {
	review := Review{Path: f.path, file: f}
	for _, section := range f.sections() {
		for _, r := range section.listRelaxations() {
			review.Relaxations = append(review.Relaxations, r.String())
		}
	}
	return review
}

// Accept signs the text that was reviewed, not the current content of the file.
// For a deleted file, it removes the signature.
func (r Review) Accept() error {
	if r.IsDeleted {
		return removeSignature(r.Path)
	}
	return signFile(r.file)
}

// FindEditTarget returns the file that `policy set` and `policy reset` change: the one
// given by --policy-file, or else the nearest project file, or else the one in GLASS_HOME.
func FindEditTarget(flags Flags, dir string) (string, error) {
	if flags.File != "" {
		return resolvePolicyPath(dir, flags.File), nil
	}
	paths, err := listSearchPaths(dir)
	if err != nil {
		return "", err
	}
	for i := len(paths) - 1; i > 0; i-- {
		if _, err := os.Stat(paths[i]); err == nil {
			return paths[i], nil
		}
	}
	return paths[0], nil
}

// Reset moves a policy file to a backup beside it, and removes its signature.
func Reset(path string) (backup string, err error) {
	if _, err := os.Lstat(path); err != nil {
		return "", err
	}
	reserved, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+"."+time.Now().Format("20060102")+"-*.bak")
	if err != nil {
		return "", err
	}
	if err := errors.Join(reserved.Close(), os.Rename(path, reserved.Name())); err != nil {
		return "", err
	}
	return reserved.Name(), removeSignature(path)
}
