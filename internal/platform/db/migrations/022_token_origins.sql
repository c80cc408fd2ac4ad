-- The tokens through which a browser's session or a sign-in link was obtained. Empty where that is not known.
ALTER TABLE tokens ADD COLUMN origin TEXT NOT NULL DEFAULT '';
