// Package editor tests the output of putless schema with the real yaml-language-server. Run it with make test-editor.
package editor
