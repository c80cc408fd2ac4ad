// Behaviour is attached by data attributes and listens on the document, so it outlasts any redrawing.
import "./controls.js";
import "./forms.js";
import "./long.js";
import "./sources.js";
import "./chat.js";
import "./upload.js";
import "./watch.js";
import "./zone.js";
import "./rows.js";
import "./found.js";
import "./unsaved.js";
