//! The fourth stage: from raw iterations to scores, ratios and warnings.

pub mod gate;
pub mod metric;
pub mod ranking;
pub mod ratio;
pub mod results;
pub mod row;
pub mod statistics;
pub mod warnings;
