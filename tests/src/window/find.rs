//! Names a part of the page as a person or a screen reader would. Testing Library does the finding.

use serde::Serialize;

/// A name or text matches if it contains the given one. Only what is visible is found.
#[derive(Debug, Clone, Serialize)]
pub struct Find {
    by: By,
    text: String,
    within: Option<Box<Find>>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "lowercase")]
enum By {
    Role(String),
    Label,
    Text,
}

/// By ARIA role and accessible name. An empty name matches any.
pub fn role(role: &str, name: &str) -> Find {
    Find { by: By::Role(role.to_owned()), text: name.to_owned(), within: None }
}

pub fn button(name: &str) -> Find {
    role("button", name)
}

/// A field, by its label.
pub fn label(label: &str) -> Find {
    Find { by: By::Label, text: label.to_owned(), within: None }
}

/// The innermost element that shows this text.
pub fn text(text: &str) -> Find {
    Find { by: By::Text, text: text.to_owned(), within: None }
}

impl Find {
    pub fn within(self, outer: Find) -> Self {
        Self { within: Some(Box::new(outer)), ..self }
    }
}

/// Takes a [`Find`] and gives the elements, exact matches first, or `null` if the page lacks the library.
pub(super) const SCRIPT: &str = r#"
    const library = window.TestingLibraryDom;
    if (!library) return null;
    const all = ({ by, text, within }) => (within ? all(within) : [document.body]).flatMap((root) => {
        const shows = (element) => element.textContent.replace(/\s+/g, " ").includes(text);
        const query = (name) =>
            by === "text" ? library.queryAllByText(root, (_, found) => shows(found) && ![...found.children].some(shows))
            : by === "label" ? library.queryAllByLabelText(root, name)
            : library.queryAllByRole(root, by.role, { name });
        const found = new Set([...query(text), ...query((name) => name.includes(text))]);
        return [...found].filter((element) => element.checkVisibility({ visibilityProperty: true }));
    });
    return all(arguments[0]);
"#;
