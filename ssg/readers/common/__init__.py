"""The parts that readers share. docs/adding-a-format.md shows them in use.

- `log` and `opening`: encodings, compression, zips, damaged lines and limits. Read a file that is not to be shown with
  `log.peek_records()`, and give `log.account_for` any value that you unpack from a string. A subagent's log that gets a
  page of its own sets `log.parents`, so that its session's settings hold for it.
- `builder`: pairs calls with results, joins chunks and assigns anchors. `child` and `open_child` start a subagent, and
  `call.nest` puts it under its call. A reader with a loop of its own wraps each step in `builder.record`.
- `accounting`: notices text that no reader took. `builder.unknown` and `log.skip` account for what they warn of.
- `totals`: the keys under which logs count tokens.
- `values`: accessors that never raise, and times and roles in any spelling.
- `calls`: the names of tools and arguments, and the words in which each harness reports a refusal or an exit code.
- `content`: content blocks, attachments, citations, documents and tags in text.
- `branches` and `exports`: the branch that was kept, turns that were undone, and files of many conversations.

For a model API's messages in another envelope, use `Dialogue` in `ssg.readers.messages.dialogue`.
"""
