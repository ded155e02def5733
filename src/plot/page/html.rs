//! The pieces of HTML that all parts of the report use. Each escapes the text that it is given.

use crate::plot::svg::escaped;

/// An element whose content is text.
pub fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escaped(text))
}

/// Sets names between backquotes as code, if the backquotes pair up.
pub fn prose(text: &str) -> String {
    if !text.matches('`').count().is_multiple_of(2) {
        return escaped(text);
    }
    let mut html = String::new();
    for (index, part) in text.split('`').enumerate() {
        let is_quoted = index % 2 == 1;
        html += &if is_quoted { element("code", part) } else { escaped(part) };
    }
    html
}

/// A list whose items are [`prose`].
pub fn list<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    let items = items.into_iter().map(|item| format!("<li>{}</li>\n", prose(item.as_ref())));
    format!("<ul>{}</ul>", items.collect::<String>())
}

/// A table whose first row is the header.
pub fn table<'a>(rows: impl IntoIterator<Item = &'a [String]>) -> String {
    let mut html = String::from("<div class='table'><table>");
    for (index, cells) in rows.into_iter().enumerate() {
        let cell_element = if index == 0 { "th" } else { "td" };
        html += "<tr>";
        for cell in cells {
            html += &element(cell_element, cell);
        }
        html += "</tr>\n";
    }
    html + "</table></div>"
}
