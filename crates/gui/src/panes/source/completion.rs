//! Offers to finish the word being typed.

use asmlab_session::{Language, Program, TokenKind};
use egui::{Area, Frame, Id, Key, Order, Pos2, Ui};

use crate::editor::Text;
use crate::panes::{TextRow, allocate_row};
use crate::theme::Palette;

const MOST_OFFERED: usize = 8;
const SHORTEST_UNASKED: usize = 2;

#[derive(Default)]
pub struct Completion {
    offers: Vec<Offer>,
    /// The bytes before the cursor that an offer replaces.
    typed: usize,
    /// Until the user chooses, Enter is still a new line.
    chosen: Option<usize>,
}

struct Offer {
    word: String,
    kind: TokenKind,
    operands: &'static str,
    meaning: &'static str,
}

impl Completion {
    pub fn close(&mut self) {
        *self = Completion::default();
    }

    /// Instructions where one would go, and registers and labels after them.
    pub fn offer(
        &mut self,
        text: &Text,
        language: &Language,
        program: Option<&Program>,
        is_asked: bool,
    ) {
        self.close();
        let before = text.before_caret();
        let start = before.trim_end_matches(Language::is_word_character).len();
        let (typed, tokens) = (&before[start..], language.tokens(before));
        let is_prose = tokens.last().is_some_and(|last| {
            last.range.end == before.len()
                && matches!(last.kind, TokenKind::Comment | TokenKind::Text)
        });
        // A word at the margin is usually a new label, and Tab after it must stay a tab.
        if is_prose || !is_asked && (typed.len() < SHORTEST_UNASKED || start == 0) {
            return;
        }
        let is_operation = |kind| matches!(kind, TokenKind::Instruction | TokenKind::Directive);
        let is_operand =
            tokens.iter().any(|token| token.range.end <= start && is_operation(token.kind));
        let is_capital = typed.contains(char::is_uppercase);
        let terms =
            language.terms().filter(|term| is_operation(term.kind) != is_operand).map(|term| {
                Offer {
                    word: if is_capital { term.name.to_uppercase() } else { term.name.to_owned() },
                    kind: term.kind,
                    operands: term.operands,
                    meaning: term.meaning,
                }
            });
        let symbols =
            program.iter().flat_map(|program| &program.image().symbols).filter(|_| is_operand);
        let labels = symbols.map(|it| Offer {
            word: it.name.clone(),
            kind: TokenKind::Label,
            operands: "",
            meaning: "",
        });
        let fits = |offer: &Offer| {
            offer.word.get(..typed.len()).is_some_and(|own| own.eq_ignore_ascii_case(typed))
        };
        let mut offers: Vec<Offer> = terms.chain(labels).filter(fits).collect();
        if is_asked
            || language.term(typed).is_none()
                && offers.iter().all(|own| own.word.len() > typed.len())
        {
            offers.sort_by_key(|offer| offer.word.len());
            offers.truncate(MOST_OFFERED);
            *self = Completion { offers, typed: typed.len(), chosen: is_asked.then_some(0) };
        }
    }

    /// Returns whether the key was for the list.
    pub fn take_key(&mut self, key: Key, text: &mut Text) -> bool {
        let count = self.offers.len();
        match (key, self.chosen) {
            _ if count == 0 => return false,
            (Key::ArrowDown, chosen) => {
                self.chosen = Some(chosen.map_or(0, |index| (index + 1) % count))
            }
            (Key::ArrowUp, Some(index)) => self.chosen = Some((index + count - 1) % count),
            (Key::Tab, _) | (Key::Enter, Some(_)) => self.accept(self.chosen.unwrap_or(0), text),
            (Key::Escape, _) => self.close(),
            _ => return false,
        }
        true
    }

    fn accept(&mut self, index: usize, text: &mut Text) {
        let start = text.as_str().floor_char_boundary(text.caret().saturating_sub(self.typed));
        text.replace(start..text.caret(), &self.offers[index].word);
        self.close();
    }

    pub fn show(&self, ui: &Ui, place: Pos2) {
        let Some(best) = self.offers.get(self.chosen.unwrap_or(0)) else { return };
        let palette = Palette::of(ui);
        let area = Area::new(Id::unique("completion")).order(Order::Foreground).fixed_pos(place);
        area.interactable(false).fade_in(false).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(340.0);
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, offer) in self.offers.iter().enumerate() {
                    let row = allocate_row(ui, &format!("Complete as {}", offer.word)).rect;
                    if index == self.chosen.unwrap_or(0) {
                        ui.painter().rect_filled(row, 3, palette.tint(palette.accent));
                    }
                    let words = TextRow::of(&offer.word, palette.token(offer.kind));
                    words.and(&format!("  {}", offer.operands), palette.faint).paint(
                        ui,
                        row,
                        row.left() + 4.0,
                    );
                }
                ui.add_space(6.0);
                if !best.meaning.is_empty() {
                    ui.label(best.meaning);
                }
                ui.label(egui::RichText::new("Tab takes it").small().weak());
            });
        });
    }
}
