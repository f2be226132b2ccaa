// The two models that the learners apply to a channel. Both index the queries and stream the examples past them.
#pragma once

#include "learners/learner.h"

namespace mkb {

// The TF/IDF cosine of each query with each example.
Scores tf_idf_cosines(Channel channel, const Examples& examples, std::span<const Item> queries);

// Multinomial naive Bayes, with each class smoothed toward all the items together. A score is the class's log
// likelihood ratio, as a share of the ratio that a class holding only the query itself would get.
Scores naive_bayes(Channel channel, const Examples& examples, std::span<const Item> queries);

}  // namespace mkb
