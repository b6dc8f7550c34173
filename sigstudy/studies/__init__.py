"""Studies and who may see them; their subjects, sessions and signatures; consent and the audit log."""
