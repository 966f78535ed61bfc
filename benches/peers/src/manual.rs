//! Keeps the published tables the same as what the suites print.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

/// The root of the repository.
pub(crate) fn root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).unwrap_or(package)
}

/// Puts `text` between the comments that name `marker`, in the README or any page of `docs/` or `benches/`.
/// Returns whether a page has them.
pub(crate) fn refresh(marker: &str, text: &str) -> Result<bool> {
    let mut found = false;
    for path in pages()? {
        let context = || format!("cannot refresh {}", path.display());
        let page = fs::read_to_string(&path).with_context(context)?;
        if let Some(page) = splice(&page, marker, text).with_context(context)? {
            fs::write(&path, page).with_context(context)?;
            found = true;
        }
    }
    Ok(found)
}

fn pages() -> Result<Vec<PathBuf>> {
    let mut pages = Vec::new();
    for folder in [
        root().to_owned(),
        root().join("docs"),
        root().join("benches"),
    ] {
        let context = || format!("cannot list {}", folder.display());
        for entry in fs::read_dir(&folder).with_context(context)? {
            pages.push(entry.with_context(context)?.path());
        }
    }
    pages.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
    Ok(pages)
}

fn splice(page: &str, marker: &str, text: &str) -> Result<Option<String>> {
    let (open, close) = (format!("<!-- {marker} -->"), format!("<!-- /{marker} -->"));
    let Some((before, rest)) = page.split_once(&open) else {
        return Ok(None);
    };
    ensure!(!rest.contains(&open), "`{open}` stands twice");
    let (_, after) = rest
        .split_once(&close)
        .with_context(|| format!("`{open}` has no `{close}` after it"))?;
    Ok(Some(format!("{before}{open}\n\n{text}\n{close}{after}")))
}

#[cfg(test)]
mod tests {
    use super::splice;

    #[test]
    fn only_the_text_between_the_markers_changes() {
        let page = "a\n<!-- s:t -->old<!-- /s:t -->\nb";
        let expected = "a\n<!-- s:t -->\n\nnew\n\n<!-- /s:t -->\nb";
        assert_eq!(splice(page, "s:t", "new\n").unwrap().unwrap(), expected);
        assert_eq!(splice(page, "s:other", "new\n").unwrap(), None);
    }

    #[test]
    fn a_marker_that_is_never_closed_is_an_error() {
        let error = splice("<!-- s:t -->\nprose", "s:t", "new").unwrap_err();
        assert!(error.to_string().contains("<!-- /s:t -->"));
    }
}
