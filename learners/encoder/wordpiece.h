// BERT's tokeniser. It agrees with the reference, except that "[SEP]" and the like in a text are only text.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace mkb {

class WordPiece {
 public:
  struct Options {
    bool lower_case = true;
    bool strip_accents = true;
    bool split_ideographs = true;
  };

  // `vocabulary` has one piece a line. Throws Error if it lacks [CLS], [SEP] or [UNK].
  WordPiece(std::string vocabulary, Options options);
  WordPiece(const WordPiece&) = delete;

  size_t size() const { return size_; }

  // [CLS], the text's first pieces and [SEP]: at most `max_tokens` in all, which is at least 2.
  std::vector<int> tokens(std::string_view text, size_t max_tokens) const;

 private:
  void add_pieces(std::string_view word, std::vector<int>& tokens) const;

  std::string vocabulary_;
  Options options_;
  boost::unordered_flat_map<std::string_view, int> starts_, continuations_;  // views of vocabulary_
  int size_ = 0, begin_ = 0, end_ = 0, unknown_ = 0;
};

}  // namespace mkb
