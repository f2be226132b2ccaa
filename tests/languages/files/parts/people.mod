<?xml version="1.0" encoding="UTF-8"?>
<!-- Entities such as &undeclared; or %unknown; mean nothing in a comment. -->
<!ENTITY % text SYSTEM "text.ent">
<!ELEMENT author %text;>
<!ELEMENT editor %text;>
