<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>age</t></is></c></row><row r="2"><c r="A2"><v>41</v></c></row></sheetData></worksheet>
