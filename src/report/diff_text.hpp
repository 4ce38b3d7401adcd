#pragma once

#include "compare/diff.hpp"
#include "report/text.hpp"

namespace convoke {

std::string diff_text(const DiffReport& report, bool use_colour);

/// `label: text`, with the label coloured and the text wrapped beside it.
void write_labelled(TextWriter& out, const Styled& label, std::string_view text, std::size_t indent = 0);

/// The message beside the label, and under it each line of the reason.
void write_remark(TextWriter& out, const Styled& label, const Remark& remark);

}  // namespace convoke
