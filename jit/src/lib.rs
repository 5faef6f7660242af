//! Internal to Crease.
