"""What messages hold: blocks, attachments, citations, documents and tags."""
